"""Stories told in rectangles. Each is also run through the C, which must agree."""

from itertools import groupby

import numpy as np
import pytest

from bgseg.spec.frames import Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.site import draw_site
from bgseg.spec.tracks import MAX_TRACKS, Box, Event, State, Wait
from support.stories import Actor, person, steps_of, thing
from support.trackers import program, run_c, run_golden  # noqa: F401 (a fixture)

SIZE = Size(640, 240)
BAG = Box(300, 180, 319, 199)
OWNER = person((0, 100), (40, 295), (60, 295), (120, 0), until=120)  # Beside the bag, and away.
LEFT_BAG = thing(BAG, since=40)


@pytest.fixture
def tell(program):  # noqa: F811
    def tell(*actors, frames=250, changes=(), every=1, **parameters):
        """Each frame's objects."""
        values = Parameters("adaptive", {"unattended_seconds": 3} | parameters)
        steps = steps_of(actors, frames, changes, every)
        site = draw_site(values, SIZE)
        outcomes = run_golden(site, steps)
        assert outcomes == run_c(program, site, steps)
        return {n * every: outcome.objects for n, outcome in enumerate(outcomes)}

    return tell


def alarms(story, event=Event.UNATTENDED):
    return [(n, o) for n, objects in story.items() for o in objects if o.event is event]


def ids(story):
    return {each.id for objects in story.values() for each in objects}


def at(story, frame, box):
    (found,) = (each for each in story[frame] if each.box == box)
    return found


@pytest.mark.parametrize("every", [1, 2, 5])
def test_a_left_bag_raises_one_alarm_on_time_though_frames_are_missed(tell, every):
    story = tell(OWNER, LEFT_BAG, every=every)
    ((frame, bag),) = alarms(story)
    assert bag.box == BAG and 63 + 75 <= frame <= 63 + 75 + every
    assert [at(story, n, BAG).state for n in (100, 240)] == [State.STATIC, State.UNATTENDED]
    assert story[30][0].state == State.MOVING and len(ids(story)) == 2


def test_seconds_follow_the_frame_rate(tell):
    ((slow, _),), ((fast, _),) = (alarms(tell(OWNER, LEFT_BAG, fps=fps)) for fps in (25, 50))
    assert fast - slow == 75


def test_standing_on_the_spot_beforehand_does_not_count(tell):
    owner = person((0, 100), (40, 280), (200, 280), (205, 295), (210, 295), (270, 0), until=270)
    ((frame, _),) = alarms(tell(owner, thing(BAG, since=205), frames=350))
    assert frame >= 205 + 75


@pytest.mark.parametrize("start", [70, 150], ids=["before the alarm", "after it"])
def test_a_passer_by_hides_the_bag_and_changes_nothing(tell, start):
    passer = person((start, 450), (start + 50, 200), until=start + 50, ground=210)
    story = tell(OWNER, LEFT_BAG, passer)
    ((frame, bag),) = alarms(story)
    assert frame == 138 and len(ids(story)) == 3
    hidden = at(story, start + 28, BAG)
    assert (hidden.id, hidden.state) == (bag.id, State.STATIC)
    assert at(story, 249, BAG)[:4] == bag[:4]


def test_a_foot_that_touches_the_bag_does_not_restart_its_time(tell):
    foot = thing(Box(286, 190, 301, 199), since=100, until=105)
    assert alarms(tell(OWNER, LEFT_BAG, foot)) == alarms(tell(OWNER, LEFT_BAG))


@pytest.mark.parametrize(("back", "expected"), [(110, 0), (200, 1)])
def test_the_owner_returns_and_takes_the_bag(tell, back, expected):
    owner = person((0, 100), (40, 295), (45, 295), (75, 150), (back, 295), (back + 60, 600))
    story = tell(owner, thing(BAG, since=40, until=back), frames=400)
    assert len(alarms(story)) == expected and not alarms(story, Event.REMOVED)
    assert [each.id for each in story[399]] == [1]


def test_a_bag_that_is_moved_raises_a_new_alarm(tell):
    elsewhere = Box(500, 180, 519, 199)
    mover = person((150, 200), (170, 295), (210, 495), (215, 495), (240, 620), until=240)
    story = tell(OWNER, thing(BAG, 40, 170), mover, thing(elsewhere, 210), frames=350)
    assert [bag.box for _, bag in alarms(story)] == [BAG, elsewhere]


@pytest.mark.parametrize("box", [BAG, Box(270, 160, 319, 199)], ids=["small", "large"])
def test_a_case_pulled_along_as_a_blob_of_its_own_is_still_luggage(tell, box):
    case = Actor([(0, box._replace(x0=box.x0 - 240, x1=79)), (50, box)])
    owner = person((0, 100), (108, 620), until=108)
    assert [bag.box for _, bag in alarms(tell(owner, case))] == [box]


def test_a_bag_in_two_pieces_raises_one_alarm(tell):
    halves = thing(BAG._replace(y1=188), 40), thing(BAG._replace(y0=191), 40)
    story = tell(OWNER, *halves)
    assert len(alarms(story)) == 1
    assert {each.state for each in story[249]} == {State.UNATTENDED}


def test_a_bag_that_drops_out_for_a_moment_keeps_its_id_and_its_time(tell):
    story = tell(OWNER, thing(BAG, 40, 90), thing(BAG, 100, 160), thing(BAG, 175))
    assert alarms(story) == alarms(tell(OWNER, LEFT_BAG))
    assert at(story, 249, BAG).id == alarms(story)[0][1].id


def test_a_bag_that_fades_away_for_some_seconds_keeps_its_time(tell):
    blur = thing(Box(285, 170, 334, 199), 150, 152)
    story = tell(
        OWNER, thing(BAG, 40, 150), blur, thing(BAG, 250), frames=300, unattended_seconds=8
    )
    assert len(alarms(story)) == 1


def test_a_bag_whose_handle_flickers_raises_one_alarm(tell):
    handle = [thing(Box(308, 170, 309, 181), n, n + 4) for n in range(40, 250, 8)]
    assert len(alarms(tell(OWNER, LEFT_BAG, *handle))) == 1


@pytest.mark.parametrize(
    "actors",
    [
        [person((0, 100), (40, 300))],
        [Actor([(0, Box(0, 120, 2, 199)), (15, Box(0, 120, 29, 199))])],
        [Actor([(0, Box(300, 100, 315, 140)), (150, Box(288, 96, 327, 199))])],
        [person((0, 100), (40, 300)), person((0, 120), (40, 320), (50, 320), (110, 620))],
        [
            Actor(
                [(n, Box(x, 105, x + 35, 199)) for n, x in ((0, 80), (40, 280), (100, 20))],
                until=100,
            ),
            person((0, 120), (40, 320)),
        ],
        [
            Actor([(0, Box(100, 100, 129, 199)), (40, Box(300, 100, 329, 199))], until=60),
            *(thing(Box(300, y0, 329, y1), 60) for y0, y1 in ((100, 147), (150, 185), (188, 199))),
        ],
    ],
    ids=[
        "walks in",
        "leans in",
        "comes closer",
        "stays, of two",
        "the other stays",
        "falls into pieces",
    ],
)
def test_somebody_who_stands_still_is_no_alarm(tell, actors):
    story = tell(*actors, frames=400)
    assert not alarms(story)
    assert {each.state for each in story[399]} == {State.STATIC}


def test_leaves_are_no_alarm(tell):
    sizes = np.random.default_rng(1).integers(8, 24, (400, 2)).tolist()
    leaves = Actor([(n, Box(50, 50, 50 + w, 50 + h)) for n, (w, h) in enumerate(sizes)])
    assert not alarms(tell(leaves, frames=400))


def test_two_who_cross_keep_their_ids(tell):
    story = tell(person((0, 200), (100, 400)), person((0, 400), (100, 200)), frames=100)
    assert {each.box.width for each in story[45]} == {30}, "each keeps its own box"
    assert ids(story) == {1, 2} and all(
        len(story[n]) == 2 for n in range(8, 100) if abs(n - 53) > 4
    )
    assert [each.box.x0 > 300 for each in story[99]] == [True, False]


@pytest.mark.parametrize(("hidden", "expected"), [(20, {1}), (70, {1, 2})])
def test_an_id_outlives_a_short_occlusion_only(tell, hidden, expected):
    path = (0, 20), (150, 470)
    story = tell(person(*path, until=60), person(*path, since=60 + hidden), frames=150)
    assert ids(story) == expected and not story[70]


def test_a_flicker_is_no_object(tell):
    assert not ids(tell(thing(BAG, 10, 12), thing(BAG, 20, 22), frames=30))


def test_somebody_who_walks_in_beside_a_taller_person_is_not_their_luggage(tell):
    far, here = Box(100, 40, 139, 199), Box(20, 40, 59, 199)
    tall = Actor([(0, far), (20, here)], until=90)
    door, beside = Box(101, 140, 120, 199), Box(65, 140, 84, 199)
    short = Actor([(50, door), (80, beside)], since=30)
    assert not alarms(tell(tall, short, frames=300))


@pytest.mark.parametrize(("ground", "expected"), [(199, 0), (235, 1)], ids=["level", "in front"])
def test_somebody_nearer_the_camera_is_further_from_the_bag(tell, ground, expected):
    bystander = person((0, 560), (40, 365), ground=ground)
    assert len(alarms(tell(OWNER, LEFT_BAG, bystander, frames=200))) == expected


def test_an_owner_is_not_forgotten_in_a_scene_change(tell):
    assert not alarms(
        tell(person((0, 100), (36, 295), (40, 295), (48, 270)), LEFT_BAG, changes=[90])
    )


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"zones": [[0, 0, 20, 20], [309, 189, 400, 239]]}, [State.UNATTENDED]),
        ({"zones": [[310, 189, 400, 239]]}, [State.STATIC]),
        ({"zones": [[[200, 239], [320, 120], [440, 239]]]}, [State.UNATTENDED]),
        ({"zones": [[[0, 0], [400, 0], [0, 239]]]}, [State.STATIC]),
        ({"zones": [[150, 90, 160, 100]], "zone_size": "320x120"}, [State.UNATTENDED]),
        ({"ignore_zones": [[0, 0, 20, 20], [300, 180, 330, 200]]}, []),
        ({"zones": [[0, 0, 639, 239]], "ignore_zones": [[300, 180, 330, 200]]}, []),
    ],
)
def test_the_centre_of_a_box_decides_its_zone(tell, parameters, expected):
    story = tell(OWNER, LEFT_BAG, **parameters)
    assert [each.state for each in story[249]] == expected
    assert len(alarms(story)) == expected.count(State.UNATTENDED)


def test_a_table_full_of_specks_makes_room_for_what_matters(tell):
    boxes = [Box(x, y, x + 5, y + 5) for x in range(0, 640, 20) for y in (0, 30)]
    specks = [thing(box, edges=0) for box in boxes]
    story = tell(*specks, OWNER, LEFT_BAG, frames=140)
    assert [bag.box for _, bag in alarms(story)] == [BAG]
    assert max(map(len, story.values())) == MAX_TRACKS

    (outcome,) = run_golden(draw_site(Parameters("paper"), SIZE), steps_of(specks, 1))
    assert outcome.untracked_blobs == len(specks) - MAX_TRACKS


def waits(story, box=BAG):
    """What the thing's alarm has waited for, in turn."""
    reasons = (o.waiting_for for objects in story.values() for o in objects if o.box == box)
    return [str(reason) for reason, _ in groupby(reasons)]


@pytest.mark.parametrize(("x", "due"), [(295, 300 + 75), (270, 310)], ids=["touching", "beside"])
def test_the_time_counts_from_when_the_bag_is_first_seen_apart(tell, x, due):
    owner = person((0, 100), (36, 295), (40, 295), (48, x), (300, x), (360, 0), until=360)
    ((frame, bag),) = alarms(tell(owner, LEFT_BAG, frames=450))
    assert bag.box == BAG and due < frame < due + 25


@pytest.mark.parametrize("x", [295, 270], ids=["touching", "beside"])
def test_an_owner_may_wait_for_twenty_minutes(tell, x):
    owner = person((0, 100), (36, 295), (48, x), (4900, x), (4960, 0), until=4960)
    ((frame, _),) = alarms(tell(owner, LEFT_BAG, frames=5000, fps=4))
    assert frame > 4900


@pytest.mark.parametrize("x", [310, 345], ids=["in front of it", "beside it"])
@pytest.mark.parametrize("arrival", [70, 150], ids=["before the owner goes", "later"])
def test_a_bystander_delays_the_alarm_but_cannot_cancel_it(tell, x, arrival):
    stranger = person((arrival - 40, 600), (arrival, 345), (arrival + 70, 345), (arrival + 80, x))
    owner = person((0, 100), (30, 270), (75, 270), (135, 0), until=135)
    story = tell(owner, thing(BAG, 30), stranger, frames=600, unattended_seconds=8)
    assert [30 + 200 < frame < 560 for frame, _ in alarms(story)] == [True]


def test_an_owner_who_steps_away_and_comes_back_to_stay_is_no_bystander(tell):
    owner = person((0, 100), (40, 295), (45, 295), (70, 100), (130, 100), (155, 270))
    assert not alarms(tell(owner, LEFT_BAG, frames=700, unattended_seconds=8))


def test_no_alarm_needs_the_owners_id(tell):
    path = (0, 100), (30, 270), (200, 270), (260, 0)
    spells = person(*path, until=100), person(*path, since=170, until=260)
    story = tell(*spells, thing(BAG, 30), frames=400, unattended_seconds=10)
    assert len(ids(story)) == 3 and len(alarms(story)) == 1


def test_only_a_thing_that_raised_its_alarm_is_reclaimed(tell):
    taker = person((150, 100), (190, 295), (200, 295), (260, 0), until=260)
    actors = OWNER, thing(BAG, 40, 195), taker
    story = tell(*actors, frames=300)
    ((_, bag),), ((frame, gone),) = alarms(story), alarms(story, Event.RECLAIMED)
    assert gone.id == bag.id and not gone.alarm and 200 < frame < 270 and not story[299]
    assert not alarms(tell(*actors, frames=300, unattended_seconds=30), Event.RECLAIMED)


def test_a_theft_is_one_removal_and_what_is_put_there_next_is_timed_afresh(tell):
    second = person((200, 100), (240, 295), (250, 295), (310, 0), until=310)
    story = tell(OWNER, thing(BAG, 40, 245, edges=-1), second, thing(BAG, 245), frames=400)
    ((removal, _),), ((alarm, _),) = alarms(story, Event.REMOVED), alarms(story)
    assert removal < 130 and at(story, 190, BAG).state is State.REMOVED and alarm >= 245 + 75


@pytest.mark.parametrize(("edges", "event"), [(1, Event.UNATTENDED), (-1, Event.REMOVED)])
def test_what_nobody_brought_or_took_is_reported_only_on_request(tell, edges, event):
    alone, passer = thing(BAG, edges=edges), person((100, 100), (200, 600), until=200)
    story = tell(alone, passer)
    assert not alarms(story, event) and at(story, 99, BAG).waiting_for is Wait.CARRIER
    assert len(alarms(tell(alone, needs_carrier=False), event)) == 1


def test_it_says_what_the_alarm_is_waiting_for(tell):
    passer = person((150, 450), (200, 200), until=200, ground=210)
    story = tell(OWNER, LEFT_BAG, passer, frames=300, unattended_seconds=8)
    expected = [
        "nothing",
        "time",
        "solitude",
        "time",
        "solitude",
        "view",
        "solitude",
        "time",
        "nothing",
    ]
    assert waits(story) == expected
    assert waits(tell(OWNER, LEFT_BAG, zones=[0, 0, 9, 9]))[-1] == "zone"
    sliver = Box(280, 194, 339, 199)
    assert waits(tell(OWNER, thing(sliver, 40, edges=0)), sliver)[-1] == "outline"
    assert tell(person((0, 100), (40, 300)))[249][0].waiting_for is Wait.SIZE


@pytest.mark.parametrize("flagged", [True, False], ids=["flagged", "a flood"])
def test_a_scene_change_raises_no_alarm_and_loses_none(tell, flagged):
    flood = thing(Box(0, 0, 639, 239), 90, 93)
    patches = thing(Box(20, 20, 60, 50), 90), thing(Box(500, 20, 560, 50), 95, edges=-1)
    story = tell(OWNER, LEFT_BAG, flood, *patches, changes=[90, 91, 92] * flagged)
    assert [bag.box for _, bag in alarms(story)] == [BAG] and not alarms(story, Event.REMOVED)


def test_two_bags_in_the_shape_of_somebody_only_delay_their_alarms(tell):
    behind = Box(300, 140, 319, 159)
    story = tell(OWNER, LEFT_BAG, thing(behind, since=40), frames=450)
    assert alarms(story) and {each.state for each in story[449]} == {State.UNATTENDED}
    assert not [frame for frame, _ in alarms(story) if frame < 4 * 75]


def test_what_is_dropped_by_somebody_walking_away_from_the_camera_is_not_their_feet(tell):
    near, far = Box(280, 80, 339, 199), Box(285, 70, 334, 130)
    owner = Actor([(0, near._replace(x0=40, x1=99)), (40, near), (140, far)])
    assert at(tell(owner, LEFT_BAG), 200, BAG).waiting_for is not Wait.SIZE


def test_an_owner_whose_legs_are_camouflaged_still_attends_the_bag(tell):
    owner = person((0, 100), (40, 280), until=60)
    chest = Actor([(60, Box(265, 120, 294, 199)), (90, Box(265, 120, 294, 139))], since=60)
    assert not alarms(tell(owner, chest, LEFT_BAG, frames=400))


def test_the_top_half_of_somebody_is_no_luggage(tell):
    assert not alarms(tell(OWNER, thing(Box(300, 157, 324, 199), since=40)))
    assert alarms(tell(OWNER, thing(Box(300, 157, 339, 199), since=40))), "a trunk as tall"
