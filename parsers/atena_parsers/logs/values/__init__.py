"""How logs spell single values: numbers, times, addresses, ports, protocols and flags."""
