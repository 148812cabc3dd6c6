import pytest

from course_utils.display import bars as module


@pytest.mark.parametrize("patience, bars", [(1e9, 0), (-1, 1)])
def test_every_item_comes_once_and_only_a_slow_loop_makes_a_bar(patience, bars, monkeypatch):
    made, real = [], module.progress_bar

    def counted(*arguments, **options):
        made.append(arguments)
        return real(*arguments, **options)

    monkeypatch.setattr(module, "PATIENCE", patience)
    monkeypatch.setattr(module, "progress_bar", counted)
    assert list(module.progress(range(5), "Counting")) == [0, 1, 2, 3, 4]
    assert made == [("Counting", 5)] * bars
