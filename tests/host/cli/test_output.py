import io

from bgseg.host.cli.output import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_wait_for_the_simulator_is_explained(monkeypatch):
    screen = Terminal()
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    with progress("hall.mp4", 2, compiles=True) as advance:
        assert "Building the simulator" in screen.getvalue()
        advance()
    assert "hall.mp4" in screen.getvalue()


def test_a_log_gets_a_line_every_five_minutes(monkeypatch, capsys):
    monkeypatch.setattr("bgseg.host.cli.output.monotonic", iter([0, 299, 301, 301, 400]).__next__)
    with progress("frames", 90) as advance:
        for _ in range(3):
            advance(30)
    assert capsys.readouterr().err == "bgseg: frames: 60 of 90\n"
