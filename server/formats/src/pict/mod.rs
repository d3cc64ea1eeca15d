//! PICT models.
