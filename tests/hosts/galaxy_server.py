"""Galaxy's own application object for tests, with a real tool and real model objects in SQLite."""

import copy
import json
from types import SimpleNamespace
from unittest.mock import MagicMock

from galaxy import model
from galaxy.app_unittest_utils.galaxy_mock import MockApp
from galaxy.jobs import JobDestination
from galaxy.jobs.mapper import JobMappingException, JobNotReadyException, JobRunnerMapper
from galaxy.jobs.runners import JobState
from galaxy.jobs.runners.state_handlers import resubmit
from galaxy.tool_util.data import ToolDataTableManager
from galaxy.tool_util.parser import get_tool_source
from galaxy.tools import create_tool_from_source

TOOL = """
<tool id="aligner" name="The Aligner" version="2.1+galaxy0" profile="24.0">
  <requirements><resource type="ram_max">204800</resource></requirements>
  <command>true</command>
  <inputs>
    <param name="reads" type="data" format="fasta,fasta.gz"/>
    <param name="genome" type="text"/>
    <conditional name="mode">
      <param name="kind" type="select"><option value="quick"/><option value="deep"/></param>
      <when value="quick"/><when value="deep"/>
    </conditional>
  </inputs>
  <outputs/>
</tool>"""
TABLES = '<tables><table name="genomes"><columns>value, size</columns><file path="{}"/></table></tables>'


class Galaxy:
    def __init__(self, folder):
        self.app = MockApp()
        self.saved = []
        self.session = self.app.model.context
        (folder / "genomes.loc").write_text("yeast\t12\nworm\t100\nwheat\t17000\n")
        (folder / "tables.xml").write_text(TABLES.format(folder / "genomes.loc"))
        self.app.tool_data_tables = ToolDataTableManager(str(folder), str(folder / "tables.xml"))
        (folder / "aligner.xml").write_text(TOOL)
        source = get_tool_source(folder / "aligner.xml")
        self.tool = create_tool_from_source(self.app, source, config_file=str(folder / "aligner.xml"))
        self.app._toolbox = SimpleNamespace(get_tool=lambda *_, **__: self.tool)

    def save(self, *objects):
        # Galaxy's metadata holds its dataset only weakly.
        self.saved += objects
        self.session.add_all(objects)
        self.session.commit()
        return objects[0]

    def user(self, name, role=None, preferences=None):
        user = model.User(email=f"{name}@example.org", password="unused", username=name)
        user.preferences["extra_user_preferences"] = json.dumps(preferences or {})
        roles = [model.Role(name=each) for each in (user.email, role) if each]
        return self.save(user, *(model.UserRoleAssociation(user, each) for each in roles))

    def job(self, user, gib=1, genome="yeast", kind="quick", extension="fasta", sequences=5, **columns):
        history = self.save(model.History(user=user))
        history.tags.append(model.HistoryTagAssociation(user_tname="trial"))
        reads = model.HistoryDatasetAssociation(
            extension=extension, history=history, create_dataset=True, sa_session=self.session
        )
        reads.dataset.file_size, reads.metadata.sequences = gib << 30, sequences
        self.save(reads)
        job = model.Job()
        job.user, job.history, job.tool_id, job.tool_version = user, history, self.tool.id, self.tool.version
        job.add_input_dataset("reads", reads)
        job.add_input_dataset("unset", None)
        values = {
            "reads": {"values": [{"src": "hda", "id": reads.id}]},
            "genome": genome,
            "mode": {"kind": kind, "__current_case__": int(kind == "deep")},
        }
        for name, value in values.items():
            job.add_parameter(name, json.dumps(value))
        for name, value in columns.items():
            setattr(job, name, value)
        return self.save(job)

    def map(self, job, rules_module, **settings):
        """What Galaxy's own mapper makes of the job, with this dynamic destination in job_conf.yml."""
        return self._map(job, self._dispatcher(rules_module, settings))

    def resubmit(self, job, last_attempt, rules_module, **settings):
        """The same, after Galaxy's own handler has sent a job that ran out of memory back to that destination."""
        job.destination_params, job.state = last_attempt.params, "resubmitted"
        state = MagicMock(job_destination=last_attempt, runner_state=JobState.runner_states.MEMORY_LIMIT_REACHED)
        state.job_wrapper.get_job.return_value = job
        config = SimpleNamespace(get_destination=lambda _: self._dispatcher(rules_module, settings))
        resubmit.failure(SimpleNamespace(job_config=config), MagicMock(), state)
        [dispatcher] = state.job_wrapper.set_job_destination.call_args.args
        job.destination_params = dispatcher.params
        return self._map(self.save(job), dispatcher)

    def _dispatcher(self, rules_module, settings):
        params = {"type": "python", "function": "map_tool_to_destination", "rules_module": rules_module, **settings}
        # TPV keeps one set of rules for each id, and changes inline rules in place.
        return JobDestination(id=repr(settings), runner="dynamic", params=copy.deepcopy(params))

    def _map(self, job, dispatcher):
        wrapper = SimpleNamespace(
            app=self.app, tool=self.tool, job_id=job.id, get_job=lambda: job, get_resource_parameters=lambda job: {}
        )
        try:
            return JobRunnerMapper(wrapper, None, SimpleNamespace(dynamic_params=None)).cache_job_destination(
                dispatcher
            )
        except JobNotReadyException:
            return "wait"
        except JobMappingException as refusal:
            return refusal.failure_message
