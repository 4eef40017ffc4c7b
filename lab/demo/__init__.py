"""The service behind the API of the demo."""
