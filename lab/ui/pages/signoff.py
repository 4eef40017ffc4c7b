from lab.ui.views.signoff.page import show

show()
