from dataclasses import astuple

import pytest

from tests.conventions.apis import applied
from tests.normalize.documents import INT, STR, enum, obj, operation, param, ref

STATES = ("pending", "processing", "completed", "failed")
JOB = obj(id=STR, status=enum(*STATES), error=obj(message=STR))


def tasks(paths, settings=None):
    api, _ = applied(paths, {"Job": JOB}, settings)
    return {each.path: each.task for each in api.operations if each.task}


def post(reply, body=None):
    return {"post": operation(reply, body)}


def get(reply, *parameters):
    return {"get": operation(reply, parameters=parameters)}


def test_one_poll_for_every_kind_of_task():
    found = tasks(
        {
            "/videos": post(obj(id=STR, status=enum(*STATES, "cancelled"))),
            "/orders": post(obj(id=STR, status=enum("open", "paid"))),
            "/tasks/{task_id}": get(JOB),
        }
    )
    expected = (
        "GET /tasks/{task_id}",
        "task_id",
        ("id",),
        ("status",),
        ("completed",),
        ("failed", "cancelled"),
        ("error",),
    )
    assert list(found) == ["/videos"]
    assert astuple(found["/videos"]) == expected


def test_acting_on_a_task_starts_none():
    found = tasks(
        {
            "/clips": post(ref("Job")),
            "/clips/{id}": get(ref("Job")) | post(ref("Job")),
            "/clips/{id}/cancel": post(ref("Job")),
            "/clips/{id}/approve": post(ref("Job")),
            "/clips/{id}/remix": post(ref("Job"), obj(prompt=STR)),
        }
    )
    assert list(found) == ["/clips", "/clips/{id}/remix"]


def test_a_task_id_goes_only_to_the_nearest_reader():
    started = post(obj(data=obj(taskId=STR)))
    found = tasks(
        {
            "/jobs/create": started,
            "/jobs/info": get(obj(data=JOB), param("taskId")),
            "/films/create": started,
            "/films/info": get(obj(data=obj(flag=INT)), param("taskId")),
        }
    )
    assert {k: (v.id, v.status) for k, v in found.items()} == {
        "/jobs/create": (("data", "taskId"), ("data", "status"))
    }


def test_a_status_that_may_never_change_gives_no_helper():
    job = obj(id=STR, status=enum(*STATES, "requires_action"))
    assert tasks({"/jobs": post(job), "/jobs/{id}": get(job)}) == {}


def test_statuses_named_only_in_words():
    job = obj(id=STR, status={**STR, "description": "One of queued, succeed, failed."})
    found = tasks({"/jobs": post(job), "/jobs/{id}": get(job)})["/jobs"]
    assert (found.succeeded, found.failed) == (("succeed",), ("failed",))


def test_settings_declare_a_task():
    paths = {"/films": post(obj(id=STR)), "/info/{id}": get(obj(flag=INT))}
    table = {
        "poll": "GET /info/{id}",
        "status": "flag",
        "succeeded": [1],
        "failed": [2],
    }
    found = tasks(paths, {"tasks": {"POST /films": table}})["/films"]
    assert astuple(found) == (
        "GET /info/{id}",
        "id",
        ("id",),
        ("flag",),
        (1,),
        (2,),
        None,
    )


@pytest.mark.parametrize(
    "said, ends",
    [
        ("- **0**: generating\n- **1**: success\n- **2**: failed", ((1,), (2,))),
        ("0 = In progress, 1 = done, 2 = error, -1 = timed out", ((1,), (2, -1))),
        ("状态。0：排队中，1：已完成，2：任务失败", ((1,), (2,))),
        ("0: queued, 1: done, 2: needs review, 3: failed", None),
        ("0: queued, 1: done, 3: failed", None),
        ("", None),
    ],
)
def test_numbers_mean_what_their_description_says(said, ends):
    job = obj(id=STR, status={**INT, "enum": [0, 1, 2], "description": said})
    found = tasks({"/jobs": post(job), "/jobs/{id}": get(job)}).get("/jobs")
    assert (found and (found.succeeded, found.failed)) == ends


def test_a_request_that_names_a_task_starts_one_only_with_a_prompt():
    started = obj(taskId=STR)
    found = tasks(
        {
            "/films/link": post(started, obj("taskId", taskId=STR)),
            "/films/extend": post(started, obj("taskId", taskId=STR, prompt=STR)),
            "/films/info": get(JOB, param("taskId")),
        }
    )
    assert list(found) == ["/films/extend"]
