"""The coverage audit: which combinations in real traffic a set never contains."""
