from lab.ui.views.learning.page import show

show()
