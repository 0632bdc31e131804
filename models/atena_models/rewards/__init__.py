"""Why a step was good or bad: ATENA's three components and DORA's two."""
