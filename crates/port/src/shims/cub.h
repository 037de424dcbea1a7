// CUB is hipCUB.
//! device
//@ rocready_cub
namespace hipcub {}
namespace cub { using namespace hipcub; }
