//! Checks the keys of a Codex sub-agent's TOML file, which Codex calls a role.

use crate::model::words::code;
use crate::syntax::node::{Field, Node, Value};
use crate::syntax::{Span, likely_intended_spelling};

/// The top-level keys that Codex 0.177 accepts in a role: three of the role's own, and every key of `config.toml`.
const KEYS: &str = "agents allow_login_shell allow_symlinked_codex_home analytics approval_policy approvals_reviewer apps \
    apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use chatgpt_base_url \
    check_for_update_on_startup cli_auth_credentials_store cloud code_mode compact_prompt computer_use daybreak \
    default_permissions description desktop developer_instructions disable_paste_burst \
    experimental_compact_prompt_file experimental_realtime_start_instructions \
    experimental_realtime_webrtc_call_base_url experimental_realtime_ws_backend_prompt \
    experimental_realtime_ws_base_url experimental_realtime_ws_model experimental_realtime_ws_startup_context \
    experimental_thread_store experimental_thread_store_endpoint experimental_use_unified_exec_tool features \
    feedback file_opener forced_chatgpt_workspace_id forced_login_method ghost_snapshot goals hide_agent_reasoning \
    history hooks include_apps_instructions include_collaboration_mode_instructions include_environment_context \
    include_environment_context_time include_permissions_instructions instructions js_repl_node_module_dirs \
    js_repl_node_path log_dir marketplaces mcp_enterprise_managed_auth mcp_oauth_callback_port \
    mcp_oauth_callback_url mcp_oauth_credentials_store mcp_optional_startup_grace_ms mcp_servers memories model \
    model_auto_compact_token_limit model_auto_compact_token_limit_scope model_catalog_json model_context_window \
    model_instructions_file model_post_turn_compact_threshold_percent model_provider model_providers \
    model_reasoning_effort model_reasoning_summary model_verbosity name nickname_candidates notice notify \
    openai_base_url orchestrator oss_provider otel permissions personality plan_mode_reasoning_effort plugins \
    profile profiles project_doc_fallback_filenames project_doc_max_bytes project_root_markers projects realtime \
    responses responses_api_metadata review_model rollout_trace sandbox_mode sandbox_workspace_write service_tier \
    shell_environment_policy show_raw_agent_reasoning skills sqlite_home suppress_unstable_features_warning \
    thread_unload_delay_secs tool_output_token_limit tool_suggest tools tui web_search windows";

/// Returns the span, the cause and the remedy of the first key that makes Codex drop the role.
pub fn first_invalid(root: &Node) -> Option<(Span, String, String)> {
    let known_keys = || KEYS.split_ascii_whitespace();
    let at = |field: &Field, cause: String, help: &str| (field.key_span.clone(), cause, help.to_owned());
    if let Some(field) = root
        .fields()
        .iter()
        .find(|field| known_keys().all(|key| key != field.key))
    {
        let help = likely_intended_spelling(&field.key, known_keys())
            .map_or("remove it".into(), |key| format!("rename it to `{key}`"));
        return Some(at(field, format!("{} is not a key it knows", code(&field.key)), &help));
    }
    if let Some(field) = root
        .field("tools")
        .filter(|field| matches!(field.node.value, Value::List(_)))
    {
        return Some(at(field, "`tools` is a list, and must be a table".into(), "remove it"));
    }
    let has_no_address = |server: &&Field| server.node.get("command").or(server.node.get("url")).is_none();
    let server = root.get("mcp_servers")?.fields().iter().find(has_no_address)?;
    let cause = format!("the MCP server {} has no `command` or `url`", code(&server.key));
    Some(at(server, cause, "repeat the server's `command` or `url` here"))
}
