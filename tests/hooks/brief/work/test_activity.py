from tests.hooks.brief.story import Story


def test_changes_count_from_the_first_commands_call_and_not_from_its_job_which_is_logged_later():
    story = Story()
    called_at = story.log("tool/call", callId="c1", name="bash", arguments='{"command": "sh gen.sh"}')
    story.log("job/registered", jobId="bash-1", toolCall={"callId": "c1"})
    story.log("tool/result", message={"source": {"kind": "tool", "callId": "c1"}, "content": []})
    assert story.digest.activity.first_command_at == called_at
