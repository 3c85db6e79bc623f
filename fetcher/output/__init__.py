"""What the formats share: the terminal, the HTML page, escaping and receipts."""
