import shutil
from pathlib import Path

import numpy as np
import pytest

from atena_models.agents.catalog import find_agent
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.saved import InputFile, SavedSession
from atena_models.training import exemplars, judge_fit
from atena_models.training.job import Job
from atena_models.training.run import JOB_FILE, Run, check_unused
from atena_parsers.errors import AtenaError
from atena_parsers.reading import read_table
from atena_samples import SAMPLES

BRIEF = {"steps": 80, "environments": 4}
SAMPLE = SAMPLES[0].path


def trained(job, folder):
    list(Run(job, folder).train())
    return find_agent(str(folder))


def test_an_agent_trains_on_a_table_that_is_no_network_log(tmp_path):
    rows = (f"{n},{'abc'[n % 3]},{'xy'[n % 2]}" for n in range(60))
    (table := tmp_path / "table.csv").write_text("\n".join(["id,colour,shape", *rows]))
    agent = trained(Job("paper", from_scratch=True, files=(str(table),), settings=BRIEF), tmp_path / "agent")
    assert agent.policy.slots == 3
    assert [point.steps for point in agent.curve] == [40, 80]
    assert (tmp_path / "agent/curve.csv").read_text().splitlines()[0] == "steps,mean_return"
    assert len(list(Exploration(read_table([table]), agent).play())) == 10


def test_a_stopped_run_resumes_from_its_checkpoint(tmp_path):
    job = Job("paper", files=(str(SAMPLE),), settings=BRIEF)
    stopped = Run(job, tmp_path / "stopped")
    next(stopped.train())
    stopped.save()
    with pytest.raises(AtenaError, match="--resume"):
        check_unused(tmp_path / "stopped")
    resumed = Run(Job.load(tmp_path / "stopped" / JOB_FILE), tmp_path / "stopped")
    assert [point.steps for point in resumed.train()] == [80]
    assert find_agent(str(tmp_path / "stopped")).curve == trained(job, tmp_path / "unbroken").curve


def test_the_default_agent_adapts_to_a_teams_traffic_and_sessions(tmp_path, monkeypatch):
    monkeypatch.setattr(exemplars, "SCENARIOS_A_SCRIPT", 1)
    monkeypatch.setattr(judge_fit, "BATCHES", 25)
    shipped = find_agent("default")
    exploration = Exploration(read_table([SAMPLE]), shipped)
    for operation in ("group protocol", "back", "group client"):
        exploration.apply(operation)
    exploration.marks = dict.fromkeys(range(20), "")
    SavedSession.of(exploration, [InputFile.of(SAMPLE)]).save(session := tmp_path / "session.json")
    # The team declares this scan to be part of its everyday traffic.
    job = Job("default", files=(str(SAMPLE),), exemplars=(str(session),), scenarios=4, settings=BRIEF)

    adapted = trained(job, tmp_path / "agent")

    def confidence(agent):
        return max((f.confidence for f in Exploration(exploration.table, agent).findings()), default=0)

    assert confidence(adapted) < confidence(shipped) - 0.2
    assert adapted.reward.label_model != shipped.reward.label_model
    assert not np.array_equal(adapted.parameters["kind.0.weight"], shipped.parameters["kind.0.weight"])


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (Job("random"), "nothing to train"),
        (Job("paper", weights={"fun": 1}), "no reward named 'fun'"),
        (Job("paper", settings={"rate": 1}), "no setting named 'rate'"),
        (Job("paper", settings={"epochs": 0}), "counts start at 1"),
        (Job("paper", files=("absent.pcap",)), "absent.pcap"),
    ],
)
def test_a_wrong_job_is_refused_before_anything_is_written(job, cause, tmp_path):
    with pytest.raises(AtenaError, match=cause):
        Run(job, tmp_path / "agent")
    assert not (tmp_path / "agent").exists()


def test_a_run_stopped_under_format_version_1_resumes(tmp_path, monkeypatch):
    here = Path(__file__).parent
    folder = Path(shutil.copytree(here / "stopped-v1", tmp_path / "run"))
    monkeypatch.chdir(here.parent / "agents/fixtures")  # where the job's starting agent is
    assert [point.steps for point in Run(Job.load(folder / JOB_FILE), folder).train()] == [40]


def test_a_run_resumes_after_its_starting_agent_has_changed_shape(tmp_path, monkeypatch):
    monkeypatch.setattr(judge_fit, "BATCHES", 5)
    earlier = Path(__file__).parents[1] / "agents/fixtures/default-v1"
    stopped = Run(Job(str(earlier), scenarios=1, settings=BRIEF), tmp_path)
    next(stopped.train())
    stopped.save()
    resumed = trained(Job("default", scenarios=1, settings=BRIEF), tmp_path)
    assert [point.steps for point in resumed.curve] == [40, 80]
    assert resumed.policy.features == stopped.agent().policy.features != find_agent("default").policy.features
