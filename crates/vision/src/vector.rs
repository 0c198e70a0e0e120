//! An embedding that knows which model made it.

/// A direction in one model's space.
#[derive(Debug, Clone, PartialEq)]
pub struct Vector {
    /// Only vectors with the same name here are ever compared.
    pub(crate) space: String,
    values: Vec<f32>,
}

impl Vector {
    /// Scales `values` to length one; `None` if they have no direction.
    pub fn new(model: &str, mut values: Vec<f32>) -> Option<Self> {
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return None;
        }
        for value in &mut values {
            *value /= length;
        }
        Some(Self { space: format!("{model} ({} dimensions)", values.len()), values })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    /// The cosine with a stored vector of the same space.
    pub(crate) fn similarity(&self, stored: &[u8]) -> f64 {
        let products =
            stored.as_chunks().0.iter().zip(&self.values).map(|(bytes, value)| f32::from_le_bytes(*bytes) * value);
        products.sum::<f32>().into()
    }
}
