from benchmarks.rows import NAMESAKES
from whitecap import radar


def test_every_name_has_a_call_for_the_benchmarks_and_the_table_of_functions():
    assert {f"radar.{name}" for name in radar.__all__} == {
        key for key in NAMESAKES if key.startswith("radar.")
    }
