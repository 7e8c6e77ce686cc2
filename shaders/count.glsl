// A number that follows from the sizes, plus the position along one axis.
float $name(int n, int c, int y, int x) { return float($first + $position); }
