"""A drill's screens: the brief, the workbench with its answer form, and the debrief."""
