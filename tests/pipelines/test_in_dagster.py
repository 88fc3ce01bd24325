from dagster import AssetKey, DagsterInstance

from seeknal_dagster import build_definitions


def test_output_reaches_dagsters_log_once_and_an_edit_changes_the_code_version(shop):
    shop.returning(
        "import logging",
        "print('printed')",
        "logging.warning('logged')",
        "return ctx.ref('source.orders')",
    )
    definitions, instance = build_definitions(shop.root), DagsterInstance.ephemeral()
    result = definitions.resolve_job_def("seeknal_all").execute_in_process(instance=instance)
    entries = [
        e for e in instance.all_logs(result.run_id) if e.user_message in ("printed", "logged")
    ]
    assert [(e.user_message, e.level) for e in entries] == [("printed", 20), ("logged", 30)]

    def code_version():
        graph = build_definitions(shop.root).resolve_asset_graph()
        return graph.get(AssetKey(["transform", "out"])).code_version

    first = code_version()
    shop.edit(shop.FILE, "import logging", "import logging  # For the warning.")
    assert code_version() == first
    shop.edit(shop.FILE, "'printed'", "'changed'")
    assert code_version() != first
