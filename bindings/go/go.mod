module texelnet

go 1.19
