"""Runs a call now, or submits it."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from ._call import Call, Finish
from ._errors import Error
from ._http import Json
from ._job import Job, abandon
from ._link import Link
from ._progress import Progress

T = TypeVar("T")
# Fills in a call, and says how to finish it.
Prepare = Callable[[Call], Finish[T]]

_RUN_TTL = 300
_SUBMIT_TTL = 3600  # As long as the service keeps a finished job.


@dataclass(frozen=True)
class Runner:
    link: Link
    scheduling: Json  # device, priority and timeout, where chosen
    progress: Progress = False

    def using(self, progress: Progress, **chosen: object) -> "Runner":
        scheduling = self.scheduling | {name: value for name, value in chosen.items() if value is not None}
        return Runner(self.link, scheduling, self.progress if progress is None else progress)

    def run(self, prepare: Prepare[T]) -> T:
        if self.progress:
            with self.submit(prepare, waits_for_room=True) as job:
                return job.result(progress=self.progress)
        call = Call(self.link, self.scheduling, _RUN_TTL)
        try:
            finish = prepare(call)
            # The service cancels this job if the connection closes, as it does at Ctrl-C or a kill.
            return call.conclude(self.link.http.call("POST", "/v1/run", body=call.request()), finish)
        finally:
            call.release()

    def submit(self, prepare: Prepare[T], waits_for_room: bool = False) -> Job[T]:
        call = Call(self.link, self.scheduling, _SUBMIT_TTL)
        try:
            finish = prepare(call)
            return Job(call, finish, self._post(call, waits_for_room))
        except BaseException:
            call.release()
            raise

    def _post(self, call: Call, waits_for_room: bool) -> Json:
        http, request = self.link.http, call.request() | {"request_id": uuid.uuid4().hex}
        try:
            return http.call("POST", "/v1/jobs", body=request, waits_for_room=waits_for_room)
        except KeyboardInterrupt:
            # The job may have been accepted, and the same request finds it.
            with suppress(Error):
                abandon(call, http, http.call("POST", "/v1/jobs", body=request, waits_for_room=False)["id"])
            raise
