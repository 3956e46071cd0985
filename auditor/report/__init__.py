"""The outputs, each a view of one `AuditRecord`."""
