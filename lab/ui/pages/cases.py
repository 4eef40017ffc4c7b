from lab.ui.views.cases import show

show()
