from lab.ui.views.tune.page import show

show()
