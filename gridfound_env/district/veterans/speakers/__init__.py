"""Veterans who make pledges: `honest`, `cheat` and `enforcer`."""
