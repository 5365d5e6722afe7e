"""Large arrays through shared memory, and every way back to HTTP."""

import functools
import os
import subprocess

import clserve
import numpy as np
import pytest
from client import PATIENCE, body_of, error_of, eventually
from clserve import _shared
from clserve._http import Http
from python_support import SIZES, assert_same, despite_stalls, numbered

LARGE = numbered(SIZES[-1])


def needs_its_areas(test):
    """For a test that an expired area would fail. Each attempt has a client and patches of its own."""

    def attempt(fixtures):
        fixtures.get("sent", []).clear()
        with pytest.MonkeyPatch.context() as patches:
            fresh = {"monkeypatch": patches}
            if "cl" in fixtures:
                fresh["cl"] = clserve.Client(fixtures["cl"].url)
            try:
                test(**{name: fresh.get(name, value) for name, value in fixtures.items()})
            finally:
                if "cl" in fresh:
                    fresh["cl"].close()

    return functools.wraps(test)(lambda **fixtures: despite_stalls(lambda: attempt(fixtures)))


def ways(sent):
    """How arrays have travelled since the last call."""
    found = {request.rpartition("/")[2] for request in sent} & {"upload", "download", "buffers", "data"}
    sent.clear()
    return found


def assert_round_trip(cl, values=LARGE):
    with cl.upload(values) as buffer:
        assert np.array_equal(buffer.read(), values)


@needs_its_areas
def test_only_large_arrays_take_it(cl, sent):
    assert_round_trip(cl)
    assert ways(sent) == {"upload", "download"}
    assert_round_trip(cl, LARGE[:1000])
    assert ways(sent) == {"buffers", "data"}
    assert_round_trip(clserve.Client(cl.url, shared_memory=False))
    assert ways(sent) == {"buffers", "data"}


@needs_its_areas
def test_an_array_of_several_pieces_is_of_one_version(cl, raw, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    values, copy = np.arange((64 << 20) // 8 + 3), _shared._copy
    with cl.upload(values) as buffer:

        def copy_and_replace(target, source):
            copy(target, source)
            body_of(raw.put(f"/v1/buffers/{buffer.id}/data", json={"shape": values.shape}))

        monkeypatch.setattr(_shared, "_copy", copy_and_replace)
        assert np.array_equal(buffer.read(), values)


def test_neither_side_can_change_the_others_array(cl):
    values = LARGE.copy()
    with cl.upload(values) as buffer:
        first = buffer.read()
        assert first.flags.owndata
        values[:] = buffer.read()[:] = -1
        cl._link._shared._area.memory[:] = 255
        assert_same(buffer.read(), LARGE)
    assert_round_trip(cl, -LARGE)
    assert_same(first, LARGE)


@pytest.mark.parametrize("fault", ["no such process", "another file", "another area", "windows"])
@needs_its_areas
def test_a_locator_that_leads_elsewhere_is_left_alone(cl, raw, sent, monkeypatch, tmp_path, fault):
    other = body_of(raw.post("/v1/shared"), 201)
    with (tmp_path / "precious").open("w+b") as file:
        file.truncate(other["bytes"])
        locator = {
            "no such process": "/proc/0/fd/5#1",
            "another file": f"/proc/{os.getpid()}/fd/{file.fileno()}#{os.fstat(file.fileno()).st_ino}",
            "another area": other["locator"],
            "windows": "Local\\clserve-0123",
        }[fault]
        attach = _shared._attach
        monkeypatch.setattr(_shared, "_attach", lambda area: attach(area | {"locator": locator}))
        assert_round_trip(cl)
        assert not any(file.read(4096))
    assert [request.split()[0] for request in sent if "/v1/shared" in request] == ["POST", "DELETE"]
    assert ways(sent) == {"buffers", "data"}
    assert attach(other) is not None
    raw.delete(f"/v1/shared/{other['id']}")


@needs_its_areas
def test_a_closed_area_is_replaced(cl, raw, sent):
    assert_round_trip(cl)
    assert raw.delete(cl._link._shared._area.path).status_code == 204
    assert_round_trip(cl)
    assert ways(sent) == {"upload", "download"}


def test_an_interrupted_transfer_gives_up_its_area(cl, raw, monkeypatch):
    assert_round_trip(cl)
    path, call = cl._link._shared._area.path, Http.call

    def interrupt(self, method, route, *args, **options):
        if route == f"{path}/upload":
            raise KeyboardInterrupt
        return call(self, method, route, *args, **options)

    monkeypatch.setattr(Http, "call", interrupt)
    with pytest.raises(KeyboardInterrupt):
        cl.upload(LARGE)
    error_of(raw.delete(path), "not_found")
    assert_round_trip(cl)


@needs_its_areas
def test_a_forked_child_shares_no_area_connection_or_buffer(cl, script):
    process = script("""
import os, sys
buffer = cl.upload(np.ones(600_000))
area = cl._link._shared._area
child = os.fork()
for value in range(20):
    with cl.upload(np.full(600_000, value + child)) as mine:
        assert (mine.read() == value + child).all()
assert (cl._link._shared._area is area) == bool(child)
if child:
    print(os.wait()[1], buffer.read().sum())
""")
    assert process.communicate(timeout=PATIENCE)[0] == "0 600000.0\n"


@needs_its_areas
def test_pieces_must_follow_each_other(cl, raw):
    area = "/v1/shared/" + body_of(raw.post("/v1/shared"), 201)["id"]
    array = {"dtype": "uint8", "shape": (64 << 20) + 1, "order": "C"}
    error_of(raw.post(f"{area}/upload"), "bad_request", "dtype")
    error_of(raw.post(f"{area}/upload", params=array | {"offset": 64 << 20}), "bad_request", "from 0")
    assert raw.post(f"{area}/upload", params=array).status_code == 204
    for wrong in ({"offset": 1}, {"offset": 1 << 40}, {"offset": 64 << 20, "shape": 1 << 27}):
        error_of(raw.post(f"{area}/upload", params=array | wrong), "bad_request", "from 0")
    error_of(raw.post(f"{area}/download", params={"offset": 64 << 20}), "bad_request", "from 0")
    raw.delete(area)


@needs_its_areas
def test_http_serves_while_all_areas_are_taken(start, sent, tmp_path_factory):
    service = start(home=tmp_path_factory.mktemp("taken") / "home")
    for _ in range(16):
        body_of(service.client.post("/v1/shared"), 201)
    error_of(service.client.post("/v1/shared"), "out_of_memory")
    assert_round_trip(clserve.Client(service.url))
    assert ways(sent) == {"buffers", "data"}


def test_what_a_dead_client_held_is_freed(abandoned_upload):
    service, memory_file = abandoned_upload
    eventually(lambda: "memfd" not in os.path.realpath(memory_file), "the area to expire")
    assert_round_trip(clserve.Client(service.url), np.tile(LARGE, 2))


@needs_its_areas
def test_another_user_cannot_open_an_area(raw):
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    area = body_of(raw.post("/v1/shared"), 201)
    command = ["head", "--bytes=32", area["locator"].partition("#")[0]]
    mine, theirs = (
        subprocess.run(command, user=user, capture_output=True, text=True, check=False) for user in (0, 65534)
    )
    assert (mine.stdout, theirs.stdout) == (area["proof"], "")
    raw.delete(f"/v1/shared/{area['id']}")
