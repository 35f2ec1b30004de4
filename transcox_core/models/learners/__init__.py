"""Models of the target alone that Trans-Cox is compared with: elastic net, selection, trees and forests."""
