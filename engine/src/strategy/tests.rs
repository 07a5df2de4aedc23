//! Random walks of the strategy loop.
