// Some neighbouring channels of a tensor keep its addresses.
$Address $of_channels(int n, int c) { return $whole(n, c + $first); }
