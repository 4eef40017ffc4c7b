from lab.ui.views.overview import show

show()
