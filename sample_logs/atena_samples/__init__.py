"""Small generated captures and logs to try the product on."""
