from lab.ui.views.compare import show

show()
