//! Runs a SigLIP model on this machine. It puts pictures and short texts in one space.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::siglip::{Config, TextModel, VisionModel};
use image::DynamicImage;
use image::imageops::FilterType;
use sha2::{Digest, Sha256};
use tokenizers::Tokenizer;

use crate::{Error, Vector};

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// This many bytes from the end of the weights tell models apart, wherever their folder is moved.
const FINGERPRINT_BYTES: u64 = 1 << 20;

/// A model whose two halves are each loaded when first needed: indexing uses one and searching the other.
pub struct Siglip {
    folder: PathBuf,
    config: Config,
    name: String,
    text: Option<(Tokenizer, TextModel)>,
    vision: Option<VisionModel>,
}

impl Siglip {
    /// The files that a model's folder must hold.
    pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

    /// Checks the model in `folder`.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let open = || -> Fallible<Self> {
            if let Some(missing) = Self::FILES.iter().find(|file| !folder.join(file).is_file()) {
                return Err(format!("{missing} is missing").into());
            }
            let config = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
            let mut weights = File::open(folder.join("model.safetensors"))?;
            weights.seek(SeekFrom::Start(weights.metadata()?.len().saturating_sub(FINGERPRINT_BYTES)))?;
            let mut tail = Vec::new();
            weights.read_to_end(&mut tail)?;
            let fingerprint: String = Sha256::digest(&tail)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
            Ok(Self {
                folder: folder.to_owned(),
                config,
                name: format!("siglip {fingerprint}"),
                text: None,
                vision: None,
            })
        };
        open().map_err(|cause| Error::Model { folder: folder.to_owned(), cause: cause.to_string() })
    }

    /// The vector of a query.
    pub fn query(&mut self, query: &str) -> Result<Vector, Error> {
        self.embed_text(query).map_err(|cause| self.failure(&*cause))
    }

    /// The vectors of a tile: one for the whole image, and one for each of its `figures` (x, y, width, height).
    /// The model sees a few hundred pixels a side, at which a chart among paragraphs would be lost.
    pub fn tile(&mut self, image: &[u8], figures: &[[u32; 4]]) -> Result<Vec<Vector>, Error> {
        let whole = image::load_from_memory(image).map_err(|cause| self.failure(&cause))?;
        let parts: Vec<DynamicImage> =
            figures.iter().map(|&[x, y, width, height]| whole.crop_imm(x, y, width, height)).collect();
        let pictures =
            std::iter::once(&whole).chain(&parts).filter(|picture| picture.width() > 0 && picture.height() > 0);
        pictures
            .map(|picture| self.embed_image(picture))
            .collect::<Fallible<_>>()
            .map_err(|cause| self.failure(&*cause))
    }

    fn embed_text(&mut self, query: &str) -> Fallible<Vector> {
        let config = &self.config.text_config;
        let (tokenizer, model) = match &mut self.text {
            Some(loaded) => loaded,
            empty => empty.insert((
                Tokenizer::from_file(self.folder.join("tokenizer.json"))?,
                TextModel::new(config, weights(&self.folder)?.pp("text_model"))?,
            )),
        };
        // It was trained on lower-case text padded to its full length, and reads its answer off the last position.
        let mut ids = tokenizer.encode(query.to_lowercase(), true)?.get_ids().to_vec();
        let padding = tokenizer.get_padding().map_or(config.pad_token_id, |padding| padding.pad_id);
        ids.resize(config.max_position_embeddings, padding);
        vector(&self.name, &model.forward(&Tensor::new(ids, &Device::Cpu)?.unsqueeze(0)?)?)
    }

    fn embed_image(&mut self, picture: &DynamicImage) -> Fallible<Vector> {
        let config = &self.config.vision_config;
        let model = match &mut self.vision {
            Some(loaded) => loaded,
            empty => empty.insert(VisionModel::new(config, true, weights(&self.folder)?.pp("vision_model"))?),
        };
        let side = config.image_size;
        let bytes = picture.resize_exact(side as u32, side as u32, FilterType::CatmullRom).into_rgb8().into_raw();
        let channels = Tensor::from_vec(bytes, (side, side, 3), &Device::Cpu)?.permute((2, 0, 1))?;
        let pixels = channels.to_dtype(DType::F32)?.affine(2.0 / 255.0, -1.0)?.unsqueeze(0)?;
        vector(&self.name, &model.forward(&pixels)?)
    }

    fn failure(&self, cause: &dyn std::error::Error) -> Error {
        Error::Model { folder: self.folder.clone(), cause: cause.to_string() }
    }
}

fn weights(folder: &Path) -> Fallible<VarBuilder<'static>> {
    Ok(VarBuilder::from_buffered_safetensors(fs::read(folder.join("model.safetensors"))?, DType::F32, &Device::Cpu)?)
}

fn vector(model: &str, output: &Tensor) -> Fallible<Vector> {
    Ok(Vector::new(model, output.flatten_all()?.to_vec1()?).ok_or("it gave a vector with no direction")?)
}
