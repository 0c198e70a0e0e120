//! Which sessions a call needs, so that the queue can order it among the others.

use super::step;
use crate::queue::{Claim, SessionKey};
use crate::registry::{Catalog, Invocation};
use crate::session::DEFAULT_SESSION;
use crate::{Access, Call, Result, Shared};

/// The call's claims. A call of steps claims all that they need at once, so that no other call comes between them.
pub(super) fn claims(catalog: Catalog, call: &Call, invocation: &Invocation) -> Result<Vec<Claim>> {
    let client = &call.caller().client;
    let Some(script) = invocation.tool.steps() else { return Ok(claims_of_one(client, invocation, None)) };
    let mut claims = Vec::new();
    for step in step::plan(catalog, call, script)?.steps {
        let mut needed = claims_of_one(client, &step.prepare()?, invocation.session_id());
        if step.until.is_some() {
            let session = session_key(client, step.session_id.as_deref().or(invocation.session_id()));
            needed.push(Claim { session, access: Access::Exclusive });
        }
        needed.retain(|claim| !claims.contains(claim));
        claims.extend(needed);
    }
    Ok(claims)
}

fn claims_of_one(client: &str, invocation: &Invocation, inherited_id: Option<&str>) -> Vec<Claim> {
    let inherited_id = inherited_id.filter(|_| invocation.spec.shared.contains(&Shared::Session));
    let access = invocation.tool.access();
    let mut claims = vec![Claim { session: session_key(client, invocation.session_id().or(inherited_id)), access }];
    // Whether it runs on the account's profile depends on earlier calls, so it claims that too.
    if let Some(Ok(account)) = invocation.tool.account() {
        claims.push(Claim { session: session_key(client, Some(&account.to_string())), access });
    }
    claims
}

fn session_key(client: &str, id: Option<&str>) -> SessionKey {
    match id {
        None | Some(DEFAULT_SESSION) => SessionKey::Default(client.to_owned()),
        // The id of a profile's session is `service:profile`, in any letter case.
        Some(id) if id.contains(':') => SessionKey::Named(id.to_lowercase()),
        Some(id) => SessionKey::Named(id.to_owned()),
    }
}
