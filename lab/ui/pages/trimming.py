from lab.ui.views.trimming.page import show

show()
