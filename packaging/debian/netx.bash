complete -o default -C netx netx
