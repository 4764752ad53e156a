"""Methods that score nodes. None of them sees a database."""
