"""Sets and their folders: the manifest, case content, tombstones and redraws."""
