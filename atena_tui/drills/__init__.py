"""Manual-versus-assisted drills: scenarios, answers, scores and results. No screens."""
