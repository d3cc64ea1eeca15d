mod lowering;
mod support;
