//! Serves verdiff to coding agents over the Model Context Protocol.
//!
//! Whoever starts the server sets the sandbox, the base and the policy. No tool takes an argument for them.

mod arguments;
mod relay;
mod results;

use std::sync::Arc;
use std::time::Duration;

use arguments::{DiffArguments, EditsArguments, ExplainArguments, MapArguments, TreeArguments};
use results::{Explained, Mapped, Verified};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{Implementation, ProgressNotificationParam, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{Json, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use crate::intake::Source;
use crate::model::Level;
use crate::model::text::harmless;
use crate::support::control::{Control, Progress};
use crate::support::error::{self, Error};
use crate::verify::Question;

const INSTRUCTIONS: &str = "verdiff tells whether this project's own tests prove a change. SAFE: the whole \
    suite passes and tests executed every part of the change. UNSAFE: the change breaks something. UNPROVEN: \
    do what each finding's `next` says, which is usually to add a test, and verify again. Removing, skipping \
    or weakening tests is itself a finding. No tool writes to the project.";
const PROGRESS_EVERY: Duration = Duration::from_millis(500);

type Context = RequestContext<RoleServer>;
/// Why a call gave no answer. It is sent as a result, so that the model reads it.
///
/// Each tool spells out `Result<Json<_>, _>`: `#[tool]` takes the `outputSchema` from those words, and would
/// publish none for an alias.
type Refusal = String;

#[derive(Clone)]
struct Server {
    /// The question about the working tree, from which each call's is made.
    question: Question,
    closing: CancellationToken,
    /// Held until a call's processes and trees are gone. One call already uses every core.
    turn: Arc<Mutex<()>>,
}

/// Serves on stdin and stdout until the client leaves or `closing` is cancelled.
pub async fn serve(question: Question, closing: CancellationToken) -> error::Result<()> {
    let server = Server { question, closing: closing.clone(), turn: Arc::default() };
    let turn = server.turn.clone();
    let (transport, relay) = relay::stdio();
    let serving = async {
        let service = server.serve(transport).await.map_err(|error| {
            Error::new(format!("no MCP session began: {error}"))
                .cure("Have an MCP client start `verdiff mcp`.")
        })?;
        service
            .waiting()
            .await
            .map(drop)
            .map_err(|error| Error::new(format!("the MCP session failed: {error}")))
    };
    let outcome = closing.run_until_cancelled(async { tokio::join!(serving, relay) }).await;
    closing.cancel();
    drop(turn.lock().await);
    outcome.map_or(Ok(()), |(served, ())| served)
}

fn in_words(error: Error) -> Refusal {
    harmless(&error.cure.map_or(error.cause.clone(), |cure| format!("{}\nNext: {cure}", error.cause)))
}

impl Server {
    /// Runs work on its own thread, passing progress out and cancellation in.
    async fn work<T: Send + 'static>(
        &self,
        context: Context,
        work: impl FnOnce(&Control) -> error::Result<T> + Send + 'static,
    ) -> Result<Json<T>, Refusal> {
        let cancel = self.closing.child_token();
        let _also_if_dropped = cancel.clone().drop_guard();
        let (sender, status) = watch::channel("waiting for an earlier call".to_owned());
        let progress: Progress = Arc::new(move |line| {
            if !line.is_empty() {
                sender.send_replace(harmless(line));
            }
        });
        let working = async {
            let turn = self.turn.clone().lock_owned().await;
            let in_turn = move |control: &Control| {
                let _turn = turn;
                control.check().and_then(|()| work(control))
            };
            Control::supervise(cancel.clone(), Some(progress), in_turn).await
        };
        tokio::pin!(working);
        let token = context.meta.get_progress_token();
        let mut ticks = tokio::time::interval(PROGRESS_EVERY);
        let mut step = 0.0;
        loop {
            tokio::select! {
                biased;
                outcome = &mut working => return outcome.map(Json).map_err(in_words),
                () = context.ct.cancelled() => return Err("interrupted".to_owned()),
                _ = ticks.tick() => if let Some(token) = token.clone() {
                    step += 1.0;
                    let note = ProgressNotificationParam::new(token, step).with_message(status.borrow().clone());
                    // A client that has gone is noticed by the session itself.
                    context.peer.notify_progress(note).await.ok();
                },
            }
        }
    }

    async fn verify(
        &self,
        source: Source,
        least_level: Option<Level>,
        context: Context,
    ) -> Result<Json<Verified>, Refusal> {
        let question = Question { source, least_level, ..self.question.clone() };
        self.work(context, move |control| {
            Ok(Verified::new(&crate::verify::verify(&question, control)?.report))
        })
        .await
    }
}

#[tool_router]
impl Server {
    /// Judge the changes that are already in the working tree, untracked files included. Call this before
    /// saying that work is done.
    #[tool(annotations(read_only_hint = true))]
    async fn verify_working_tree(
        &self,
        Parameters(given): Parameters<TreeArguments>,
        context: Context,
    ) -> Result<Json<Verified>, Refusal> {
        self.verify(self.question.source.clone(), given.level, context).await
    }

    /// Judge a diff that has not been applied, on a private copy of the working tree.
    #[tool(annotations(read_only_hint = true))]
    async fn verify_diff(
        &self,
        Parameters(given): Parameters<DiffArguments>,
        context: Context,
    ) -> Result<Json<Verified>, Refusal> {
        self.verify(Source::Diff(given.diff.into_bytes()), given.level, context).await
    }

    /// Judge whole-file edits that have not been written, on a private copy of the working tree.
    #[tool(annotations(read_only_hint = true))]
    async fn verify_edits(
        &self,
        Parameters(given): Parameters<EditsArguments>,
        context: Context,
    ) -> Result<Json<Verified>, Refusal> {
        self.verify(arguments::edited(given.edits).map_err(in_words)?, given.level, context).await
    }

    /// List the tests that execute the code that a change touches, as it was before the change, and the
    /// statements that no test executes. With no arguments, the change is the one in the working tree.
    #[tool(annotations(read_only_hint = true))]
    async fn map_witnesses(
        &self,
        Parameters(given): Parameters<MapArguments>,
        context: Context,
    ) -> Result<Json<Mapped>, Refusal> {
        let source = given.source().map_err(in_words)?.unwrap_or_else(|| self.question.source.clone());
        let question = Question { source, ..self.question.clone() };
        self.work(context, move |control| Ok(Mapped::new(&crate::commands::map::map(&question, control)?)))
            .await
    }

    /// Say what a finding's code means and what to do about it.
    #[tool(annotations(read_only_hint = true))]
    async fn explain_finding(&self, Parameters(given): Parameters<ExplainArguments>) -> Json<Explained> {
        Json(Explained::new(given.code))
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("verdiff", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}
