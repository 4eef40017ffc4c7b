"""`streamlit run app.py`"""

from lab.ui.main import main

main()
