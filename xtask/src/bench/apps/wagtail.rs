//! Wagtail: publish a page with bold text and an image.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::job::{Job, python_programs};
use crate::app_server::{AppServer, PASSWORD};
use crate::{Result, shell};

const LOCAL_SETTINGS: &str = "WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n";
const READ_PAGE: &str = "import json; from home.models import Notice; from wagtail.images.models import Image; \
    page = Notice.objects.get(); print(json.dumps([page.title, page.live, page.body, Image.objects.get().title]))";

fn manage(programs: &Path, folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(programs.join("python"));
    command.current_dir(folder).env("DJANGO_SUPERUSER_PASSWORD", PASSWORD).arg("manage.py").args(arguments);
    command
}

fn make_site(programs: &Path, folder: &Path) -> Result {
    shell::output(Command::new(programs.join("wagtail")).args(["start", "harbour"]).arg(folder))?;
    std::fs::copy(shell::root().join("xtask/apps/wagtail_models.py"), folder.join("home/models.py"))?;
    std::fs::write(folder.join("harbour/settings/local.py"), LOCAL_SETTINGS)?;
    let add_user = ["createsuperuser", "--noinput", "--username=ann", "--email=ann@harbour.test"];
    for arguments in [&["makemigrations"][..], &["migrate"], &add_user] {
        shell::output(&mut manage(programs, folder, arguments))?;
    }
    Ok(())
}

pub fn run(job: &mut Job) -> Result {
    let (programs, folder) = (python_programs()?, tempfile::tempdir()?);
    let folder = folder.path();
    make_site(&programs, folder)?;
    let server = AppServer::start(folder, |port| {
        manage(&programs, folder, &["runserver", "--noreload", &format!("127.0.0.1:{port}")])
    })?;

    image::RgbImage::from_pixel(120, 80, image::Rgb([20, 90, 160])).save(job.home.path("quay.png"))?;
    job.steps(&[
        &format!("navigate {}", server.url("/admin/")),
        "type Username ann",
        &format!("type 'textbox \"Password\"' '{PASSWORD}' --submit"),
        &format!("navigate {}", server.url("/admin/pages/3/")),
        "click 'Add child page'",
        "type 'textbox \"Title\"' 'Harbour news'",
        "type 'textbox \"Body\"' 'The quay is closed on Friday.'",
        "click closed --count 2",
        "press Control+B",
        "press End",
        "press Enter",
        "click 'Insert a block'",
        "click 'option \"Image\"'",
        "click 'tab \"Upload\"'",
        "upload File quay.png",
        "click 'button \"Upload\"'",
        "check 'Full width'",
        "type 'Alt text' 'The north quay'",
        "click 'Insert image'",
        "click 'More actions'",
        "click 'button \"Publish\"'",
    ])?;

    let page = shell::output(&mut manage(&programs, folder, &["shell", "--verbosity=0", "--command", READ_PAGE]))?;
    let page: Value = serde_json::from_str(&page)?;
    let body = page[2].as_str().unwrap_or_default();
    let lacking: Vec<_> = [">The quay is <b>closed</b> on Friday.<", "<embed", "alt=\"The north quay\""]
        .into_iter()
        .filter(|part| !body.contains(part))
        .collect();
    let found = json!({"title": page[0], "live": page[1], "image": page[3], "the body lacks": lacking});
    let wanted = json!({"title": "Harbour news", "live": true, "image": "quay", "the body lacks": []});
    job.finish("Wagtail: a page with bold text and an image", found, wanted)
}
