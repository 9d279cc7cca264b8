"""The HTML report and the dataset card. Each is a list of functions that return a Section."""
