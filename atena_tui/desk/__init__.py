"""What the workbench knows and does, apart from drawing it. Nothing here imports Textual."""
