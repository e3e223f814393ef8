"""What every generated SDK runs on. It needs only httpx2 and pydantic."""
