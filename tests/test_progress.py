from pytest_driftgate.progress import Progress


def shown(updates, **options):
    lines, now = [], [0]
    progress = Progress(lines.append, clock=lambda: now[0], **options)
    for now[0], *update in updates:
        progress.update(*update)
    return [line.removeprefix("\r\x1b[K").removeprefix("driftgate: ").rstrip() for line in lines]


def test_one_bar_runs_through_all_steps_and_gives_the_time_left():
    assert shown([(0, "starting"), (5, "edited", 0, 40), (15, "edited", 10, 40), (25, "wider", 20, 40)], live=True) == [
        "starting",
        "[....................] 0/40: edited",
        "[#####...............] 10/40, about 30 s left: edited",
        "[##########..........] 20/40, about 20 s left: wider",
    ]


def test_a_log_gets_a_line_for_each_step_and_then_few():
    updates = [(0, "edited", 0, 900), (1, "again", 1, 900), (2, "edited", 2, 900), (20, "edited", 20, 900)]
    assert shown(updates) == ["edited 0/900", "again 1/900", "edited 20/900, about 15 min left"]


def test_the_time_left_ends_with_the_budget():
    assert shown([(0, "a", 0, 500), (20, "b", 1, 500, 0, 90)])[-1] == "b 1/500, at most 90 s left"


def test_work_that_was_skipped_does_not_shorten_the_estimate():
    assert shown([(0, "a", 0, 100), (10, "b", 60, 100, 50)])[-1] == "b 60/100, about 40 s left"
