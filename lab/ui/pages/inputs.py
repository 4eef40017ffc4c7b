from lab.ui.views.inputs.page import show

show()
