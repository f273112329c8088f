"""Vinci frames for tests, written without the code under test."""

import struct


def number(value):
    return struct.pack(">i", value)


def string(value):
    if isinstance(value, str):
        data = value.encode("utf-16-be", "surrogatepass")
        units = struct.unpack(f">{len(data) // 2}H", data)
        value = b"".join(chr(unit).encode("utf-8", "surrogatepass") for unit in units)
    return number(len(value)) + value


def element(name, /, *children, **attributes):
    """A child is a text, or the bytes of an element."""
    pairs = b"".join(string(key) + string(value) for key, value in attributes.items())
    parts = b"".join(b"s" + string(each) if isinstance(each, str) else each for each in children)
    return b"E" + string(name) + number(len(attributes)) + pairs + number(len(children)) + parts


HEADER = b"X\0" + number(1)


def frame(*children):
    return HEADER + element("vinci:FRAME", *children)


def command(name, *children):
    return frame(element("vinci:COMMAND", name), *children)


def annotate(text, *structures):
    about = {"_indexed": "0", "_id": "1", "sofaNum": "1", "sofaID": "_InitialView"}
    sofa = element("uima.cas.Sofa", **about, sofaString=text)
    return command("Annotate", element("DATA", element("KEYS", sofa, *structures, version="2")))
