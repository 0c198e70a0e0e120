//! The two arguments that name an account.

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_vault::Account;

use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct Names {
    /// The site's name in the vault.
    service: String,
    /// Which account there.
    profile: String,
}

impl Names {
    pub fn account(&self) -> Result<Account> {
        Account::new(&self.service, &self.profile).map_err(Error::usage)
    }
}
