"""Operations, displays and the session tree. Everything else reaches rows through here."""
