"""The rules that find the notice for one id on any vendor's page (docs/reference/notices.md)."""
