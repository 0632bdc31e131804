"""scapy, loaded late and quietly, for what the columnar path does not read."""

import logging
import os
import threading
import warnings
from functools import cache
from importlib import import_module
from typing import Any

from atena_parsers.table import Frame

_COMMON_MODULES = "l2 inet inet6 ppp dns dhcp dhcp6 http ntp snmp netbios llmnr radius vxlan sctp"
_LINK_MODULES = {
    "layers.dot11": (105, 119, 127, 192),
    "contrib.avs": (163,),
    "contrib.chdlc": (104,),
    "layers.pflog": (117,),
    "layers.ppi": (192,),
    "layers.bluetooth": (187, 201, 254),
    "layers.bluetooth4LE": (251, 256),
    "layers.dot15d4": (195, 230),
    "layers.can": (227,),
    "layers.usb": (249,),
}
_FOLDER_VARIABLES = "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"
_loading = threading.Lock()


def dissected(frame: Frame) -> Any:
    """The frame's first layer. What scapy cannot make sense of stays raw bytes."""
    with _loading:
        carrier = _carrier_for(frame.link_type)
    return carrier(frame.data).payload


@cache
def _carrier_for(link_type: int) -> Any:
    """scapy forgives a faulty payload but not a faulty first layer, so the frame is made a payload."""
    with warnings.catch_warnings(action="ignore"):
        conf = _configuration()
        modules = [f"layers.{name}" for name in _COMMON_MODULES.split()] + ["contrib.mpls"]
        for module in modules + [name for name, types in _LINK_MODULES.items() if link_type in types]:
            import_module(f"scapy.{module}")
    first_layer = conf.l2types.num2layer.get(link_type, conf.raw_layer)
    members = {"guess_payload_class": lambda *_: first_layer}
    return type("Carrier", (import_module("scapy.packet").Packet,), members)


@cache
def _configuration() -> Any:
    # On import, scapy makes folders and keeps pickles in the user's home, unless it finds no place for them.
    saved = {name: os.environ[name] for name in _FOLDER_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_FOLDER_VARIABLES, f"{os.devnull}/none"))
    try:
        import_module("scapy.main")
    finally:
        for name in _FOLDER_VARIABLES:
            del os.environ[name]
        os.environ.update(saved)
    logging.getLogger("scapy").setLevel(logging.CRITICAL)
    conf = import_module("scapy.config").conf
    conf.route_autoload = conf.route6_autoload = False
    return conf
