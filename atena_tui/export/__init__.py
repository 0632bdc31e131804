"""Displays and sessions in forms that other tools and people read. Nothing here imports Textual."""
