"""What each sort of network does all day."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from atena_models.scenarios.everyday import web
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.record import Budget

Activity = Callable[[Site, Budget], None]


@dataclass(frozen=True, eq=False)
class Profile:
    clients: tuple[int, int]
    servers: tuple[int, int]
    bulk: Mapping[Activity, float]  # drawn by weight until the site has its packets
    chatter: Mapping[Activity, float]  # each happens with its chance, and is small


_BULK = {web.browsing: 10, web.streaming: 1, web.download: 1, web.upload: 1}
_CHATTER = {web.app_polling: 0.5, web.push_channel: 0.6, web.dead_server: 0.3, web.blocked_ipv6: 0.1}
PROFILES = {Profile((1, 12), (1, 3), _BULK, _CHATTER): 1.0}
EXCERPTS = (*_BULK, *_CHATTER)
